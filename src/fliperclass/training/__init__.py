"""From labelled stars to models."""
