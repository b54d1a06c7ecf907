package spec

import (
	"slices"
	"strconv"
	"strings"

	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// withReplicas puts NAME-1 to NAME-N in the place of each process that has replicas.
func withReplicas(declared []*declaration, report *yamltree.Report) (all []*declaration) {
	for _, d := range declared {
		replicas := d.Value.Get("replicas")
		if replicas.Int() == 0 || d.kind != processKind {
			all = append(all, d)
			continue
		}
		count := replicas.Int()
		if len(all)+count > maxResources {
			report.Errorf(replicas.Position, "with these replicas the file has more than 5,000 resources, which is the limit")
			count = 1
		}
		for number := 1; number <= count; number++ {
			replica := *d
			replica.replicaOf, replica.replica = d.id, number
			replica.id, replica.Key = d.id+"-"+strconv.Itoa(number), d.Key+"-"+strconv.Itoa(number)
			all = append(all, &replica)
		}
	}
	return all
}

// numberReplica gives a replica its variable, and refuses what two processes cannot both have.
func (b *builder) numberReplica(d *declaration, r *Resource) {
	const variable = "PADDOCK_REPLICA"
	p := r.Process
	variables := slices.DeleteFunc(slices.Clone(p.Environment.Variables), func(v Variable) bool { return v.Name == variable })
	at, _ := slices.BinarySearchFunc(variables, variable, func(v Variable, name string) int { return strings.Compare(v.Name, name) })
	p.Environment.Variables = slices.Insert(variables, at, Variable{Name: variable, Value: Template(strconv.Itoa(d.replica))})
	refuse := func(what, remedy string) {
		b.Errorf(d.Value.Entry("replicas").KeyAt, "the replicas of %q cannot share %s; %s", d.replicaOf, what, remedy)
	}
	switch {
	case slices.ContainsFunc(r.Ports, func(port Port) bool { return port.Fixed != 0 }):
		refuse("a fixed port", "write auto, and each gets its own")
	case p.Data:
		refuse("data", "declare each by itself")
	case hasHostname(d.Value):
		refuse("a hostname", "declare the one that is to be served by itself")
	}
}
