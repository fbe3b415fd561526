"""`EssayDetector`, the competition model. Start with model.py."""
