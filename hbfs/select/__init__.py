"""The scikit-learn selector and its nested assessment."""
