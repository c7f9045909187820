"""What the recipes share. The scripts one folder up are the recipes themselves."""
