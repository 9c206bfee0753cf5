"""Figures. They are drawn without pyplot, so they need no screen and leave no state behind."""
