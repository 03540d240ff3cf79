// Checks the checkpoints and proofs in a JSON file, knowing only the formats in docs/log.md.
package main

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type input struct {
	// The `x` of the agent's JWK.
	Key         string
	Consistency []struct{ Old, New, Proof string }
	Inclusion   []struct {
		Proof   string
		Receipt struct {
			Started time.Time
			Hash    string
		}
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// The tree that a checkpoint describes, if the key signed it.
func open(checkpoint string, key []byte) tlog.Tree {
	origin, _, _ := strings.Cut(checkpoint, "\n")
	verifier := must(note.NewVerifier(must(note.NewEd25519VerifierKey(origin, key))))
	lines := strings.Split(must(note.Open([]byte(checkpoint), note.VerifierList(verifier))).Text, "\n")
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func hashes(lines []string) (all []tlog.Hash) {
	for _, line := range lines {
		all = append(all, must(tlog.ParseHash(line)))
	}
	return all
}

func main() {
	var in input
	check(json.Unmarshal(must(os.ReadFile(os.Args[1])), &in))
	key := must(base64.RawURLEncoding.DecodeString(in.Key))

	for _, it := range in.Consistency {
		old, current := open(it.Old, key), open(it.New, key)
		// This library has no proof from the empty tree, so only its signature is checked.
		if old.N > 0 {
			check(tlog.CheckTree(hashes(strings.Fields(it.Proof)), current.N, current.Hash, old.N, old.Hash))
		}
	}
	for _, it := range in.Inclusion {
		head, checkpoint, _ := strings.Cut(it.Proof, "\n\n")
		lines := strings.Split(head, "\n")
		if lines[0] != "c2sp.org/tlog-proof@v1" {
			check(errors.New("not a tlog-proof"))
		}
		index := must(strconv.ParseInt(strings.TrimPrefix(lines[1], "index "), 10, 64))
		leaf := tlog.RecordHash([]byte(fmt.Sprintf("%d %s", it.Receipt.Started.UnixMilli(), it.Receipt.Hash)))
		tree := open(checkpoint, key)
		check(tlog.CheckRecord(hashes(lines[2:]), tree.N, tree.Hash, index, leaf))
	}
	fmt.Printf("%d consistency proofs and %d inclusion proofs hold\n", len(in.Consistency), len(in.Inclusion))
}
