"""What any long-running process needs: health, logs, metrics and signals."""
