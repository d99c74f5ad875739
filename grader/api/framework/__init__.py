"""Turns a declared operation into a route, its checks and its OpenAPI entry."""
