package agent

import "time"

// The times that whoever runs an agent keeps to.
const (
	// SlowCall is how long a call to the driver may take before [Agent.Meanwhile] keeps LLDP going.
	SlowCall = 20 * time.Millisecond
	// SaveDelay is how soon after a change [Agent.Save] is called.
	SaveDelay = time.Second
	// LinkPatience is how long after the first commit a link that was up before a
	// restart has to be up again, if its port is to keep its neighbours.
	LinkPatience = 2 * time.Second
)
