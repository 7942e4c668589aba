"""Text to claims: screening, splitting, dates and entities, and how claims bear on each other."""
