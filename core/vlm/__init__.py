"""Asking a vision-language model, with every reply stored."""

from .client import Vlm, open_vlm
from .messages import CallFailed, Reply, Request

__all__ = ["CallFailed", "Reply", "Request", "Vlm", "open_vlm"]
