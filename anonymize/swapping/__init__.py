"""Giving each face a synthetic identity, or blurring it, until it no longer matches its original."""
