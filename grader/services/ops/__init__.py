"""What an operator needs: start-up, backups and metrics."""
