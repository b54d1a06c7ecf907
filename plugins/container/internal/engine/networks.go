//go:build unix

package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
)

// A Subnet is a network's range of IPv4 addresses, of which Gateway is the engine's machine.
type Subnet struct {
	Subnet  netip.Prefix `json:"subnet"`
	Gateway netip.Addr   `json:"gateway"`
}

// EnsureNetwork makes a network, unless it is there.
func (e Engine) EnsureNetwork(ctx context.Context, name, owner string) error {
	_, err := e.output(ctx, "network", "create", "--label", ownerLabel+"="+owner, name)
	if err != nil {
		if _, missing := e.output(ctx, "network", "inspect", name); missing != nil {
			return fmt.Errorf("cannot make its network: %w", err)
		}
	}
	return nil
}

// SubnetOf returns that of a network.
func (e Engine) SubnetOf(ctx context.Context, name string) (Subnet, error) {
	// docker fills IPAM, and podman Subnets.
	var found [1]struct {
		IPAM    struct{ Config []Subnet }
		Subnets []Subnet
	}
	text, err := e.output(ctx, "network", "inspect", name)
	if err == nil {
		err = json.Unmarshal([]byte(text), &found)
	}
	if err != nil {
		return Subnet{}, fmt.Errorf("cannot look at its network: %w", err)
	}
	for _, subnet := range slices.Concat(found[0].IPAM.Config, found[0].Subnets) {
		if subnet.Gateway.Is4() {
			return subnet, nil
		}
	}
	return Subnet{}, fmt.Errorf("%s names no gateway for the network %s", e.Name(), name)
}

// RemoveNetwork fails for one that a container still uses.
func (e Engine) RemoveNetwork(ctx context.Context, name string) error {
	_, err := e.output(ctx, "network", "rm", name)
	return err
}
