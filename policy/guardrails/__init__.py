"""The pack: `rules/` holds the rules, `pack` hands them to CrossGuard, and the rest reads resources."""
