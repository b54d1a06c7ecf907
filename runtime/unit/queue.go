package unit

import "runtime"

// spawnQueue admits a few spawns at a time, in order, since each child must copy and
// close the descriptors of all those that wait to fork.
var spawnQueue = make(chan struct{}, 2*runtime.GOMAXPROCS(0))

func awaitTurnToSpawn() (done func()) {
	spawnQueue <- struct{}{}
	return func() { <-spawnQueue }
}

// letWaitingSpawnsPass returns once the spawns that wait now have had their turn.
func letWaitingSpawnsPass() {
	done := awaitTurnToSpawn()
	done()
}
