package mcp

import (
	"context"
	"math"
	"os"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

type portArgs struct {
	Port int `json:"port" jsonschema:"A TCP port, from 1 to 65535."`
}

// check matters most for 0, which the service reads as every port.
func (p portArgs) check() error {
	if p.Port < 1 || p.Port > math.MaxUint16 {
		return api.Usagef("%d is not a port; give a number from 1 to 65535", p.Port)
	}
	return nil
}

type listener struct {
	Port       int         `json:"port"`
	Address    string      `json:"address"`
	PID        *int        `json:"pid"`
	Command    *string     `json:"command"`
	Ownership  string      `json:"ownership" jsonschema:"managed, unmanaged, ambiguous or unknown"`
	Candidates []candidate `json:"candidates" jsonschema:"The process that it is, if managed; else those that it resembles."`
}

type candidate struct {
	ApplicationID string `json:"application_id"`
	ProcessID     string `json:"process_id"`
	Confidence    string `json:"confidence"`
}

func newListener(port api.Port) listener {
	candidates := mapped(port.Candidates, func(c api.Candidate) candidate {
		return candidate{api.ApplicationID(c.ProjectID, c.ID), c.ID, c.Confidence}
	})
	return listener{port.Port, port.Address, port.PID, clipOptional(port.Command), port.Ownership, candidates}
}

type portList struct {
	Ports     []listener `json:"ports" jsonschema:"One entry for each listening socket."`
	Truncated bool       `json:"truncated"`
}

func newPortList(ports []api.Port) portList {
	var b budget
	listeners := fit(&b, mapped(ports, newListener))
	return portList{listeners, b.exceeded}
}

func (t tools) listListeningPorts(ctx context.Context, _ struct{}) (portList, error) {
	ports, err := t.listeners(ctx, 0)
	return newPortList(ports), err
}

type portInfo struct {
	Listening bool `json:"listening"`
	portList
}

func (t tools) getPortInfo(ctx context.Context, args portArgs) (portInfo, error) {
	if err := args.check(); err != nil {
		return portInfo{}, err
	}
	ports, err := t.listeners(ctx, args.Port)
	return portInfo{len(ports) > 0, newPortList(ports)}, err
}

type stopPortArgs struct {
	portArgs
	Force bool `json:"force,omitempty" jsonschema:"Also stop a managed process outside the project of the agent's folder. It lifts no other refusal."`
}

type portStopped struct {
	Stopped      *string    `json:"stopped" jsonschema:"What was stopped; null if nothing listened."`
	PortReleased bool       `json:"port_released"`
	Remaining    []listener `json:"remaining"`
}

func (t tools) stopPort(ctx context.Context, args stopPortArgs) (portStopped, error) {
	if err := args.check(); err != nil {
		return portStopped{}, err
	}
	if err := t.checkPortIsOwn(ctx, args.Port); err != nil {
		return portStopped{}, err
	}
	result, err := client.Call(ctx, t.service, api.StopPort, api.StopPortRequest{
		Port: args.Port, Location: t.home, Force: args.Force, Caller: os.Getpid(), Grace: t.settings.PortStopGrace,
	})
	return portStopped{clipOptional(result.Stopped), len(result.Remaining) == 0, newPortList(result.Remaining).Ports}, err
}
