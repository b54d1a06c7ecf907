package forms

import (
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// A Cluster is a discovered one. Unless it has a Reason not to be offered, Name and Values declare it.
type Cluster struct {
	dbtools.Found
	Name   string            `json:"name"`
	Values map[string]string `json:"values"`
}

// Discover finds the clusters of this machine.
func Discover(search dbtools.Search) ([]Cluster, error) {
	found, err := dbtools.Discover(search)
	clusters := make([]Cluster, len(found))
	for i, cluster := range found {
		clusters[i].Found = cluster
		if cluster.YAML == nil {
			continue
		}
		var declaration map[string]map[string]string
		if err := yaml.Unmarshal([]byte(*cluster.YAML), &declaration); err != nil {
			return nil, err
		}
		for name, values := range declaration {
			clusters[i].Name, clusters[i].Values = name, values
			// The file is shared with people whose home is elsewhere.
			for key, value := range values {
				if rest, isAtHome := strings.CutPrefix(value, search.Home+"/"); isAtHome && search.Home != "" {
					values[key] = "~/" + rest
				}
			}
		}
	}
	return clusters, err
}
