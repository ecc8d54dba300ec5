"""What every job runs on: workers, a time budget, progress, files and plain values."""
