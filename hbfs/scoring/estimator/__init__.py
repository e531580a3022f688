"""Any scikit-learn estimator and scorer."""
