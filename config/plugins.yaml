# With no `enabled` list, every installed plugin is on. A listed plugin must be there and work.
enabled: null
disabled: []
