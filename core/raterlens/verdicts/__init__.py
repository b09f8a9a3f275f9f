"""The evidence on each rater: flags, status, accuracy, and whom to back-read."""
