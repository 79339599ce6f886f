"""What every experiment is made of: settings, links, trials, sweeps and charts."""
