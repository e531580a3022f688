"""What would make a held-out score too good: telling columns, groups, time order and copies."""
