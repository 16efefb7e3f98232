"""HTTP for push, doctor and the demo."""
