"""Asking a vision-language model, with every reply stored."""

from .client import Vlm
from .messages import CallFailed, Postponed, Reply, Request

__all__ = ["CallFailed", "Postponed", "Reply", "Request", "Vlm"]
