"""What happens in a tick: turns, strikes, the economy, effects, fog and arrivals."""
