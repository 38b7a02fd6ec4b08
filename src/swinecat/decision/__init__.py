"""From a network's outputs to a status, a referral and a patient's result."""
