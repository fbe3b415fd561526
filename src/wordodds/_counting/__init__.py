"""The engine behind `Vectorizer`: texts -> tokens -> n-gram counts. No notebook needs it read."""
