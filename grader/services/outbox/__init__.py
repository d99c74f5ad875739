"""Tells webhooks and LMSs about results and marks, with retries."""
