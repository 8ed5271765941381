"""The invented company of the demo."""
