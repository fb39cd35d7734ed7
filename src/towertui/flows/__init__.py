"""What a key does, from its questions to its result. Each flow is `async def flow(room, scene, ...)`."""
