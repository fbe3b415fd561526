"""What any program needs: messages, limits, safe writing and scikit-learn's conventions."""
