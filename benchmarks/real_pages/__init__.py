"""Screenshots of other people's sites, before and after scripted edits whose causes are known."""
