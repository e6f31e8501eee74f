"""Running editors and the judge on drafts, before people are paid to review them."""
