"""On a shared computer, Back must not show the next person this one's pages."""

from flask import Response, after_this_request


def clear() -> None:
    @after_this_request
    def add_header(response: Response) -> Response:
        response.headers["Clear-Site-Data"] = '"cache"'
        return response
