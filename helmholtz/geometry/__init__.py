"""Vector fields, forms and bivectors in coordinates. Their components may be unknown functions."""
