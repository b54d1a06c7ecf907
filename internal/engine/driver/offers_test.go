package driver

import (
	"testing"

	"github.com/paddock-run/paddock/internal/core/kind"
)

func TestAnOfferServesOneStartOfItsOwnRevision(t *testing.T) {
	o := offers{revision: 3, byID: map[string]kind.Definition{"web": {Generation: 7}, "api": {}}}
	if definition, isOffered := o.take("web", 3); !isOffered || definition.Generation != 7 {
		t.Errorf("the first start gets %+v, %t", definition, isOffered)
	}
	if _, isOffered := o.take("web", 3); isOffered {
		t.Error("a restart gets the same definition, and would miss an edited env file")
	}
	if _, isOffered := o.take("api", 4); isOffered {
		t.Error("a start for a later file gets the earlier one's definition")
	}
}
