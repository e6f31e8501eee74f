"""Text and layout: posters, receipts, tables and slides."""
