// Command node stands in for Node.js running Codex. It saves its prompt, and lingers if that names an address.
package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"
)

func main() {
	switch asked := strings.Join(os.Args[2:], " "); {
	case os.Args[1] == "linger":
		linger(asked)
	case os.Args[1] == "hold":
		hold(asked)
	case asked == "--version":
		fmt.Println("codex-cli 0.150.0")
	case asked == "exec --help":
		fmt.Println("--json --sandbox --ephemeral")
	case asked == "login status":
		fmt.Println("Logged in")
	case strings.HasPrefix(asked, "exec "):
		work()
	}
}

func work() {
	prompt, err := io.ReadAll(os.Stdin)
	check(err)
	check(os.WriteFile("received.txt", prompt, 0o600))
	if address, found := strings.CutPrefix(string(prompt), "linger "); found {
		linger(address)
	}
	fmt.Println(`{"type":"item.completed","item":{"type":"agent_message","text":"Finished."}}`)
	fmt.Println(`{"type":"turn.completed"}`)
}

func linger(address string) {
	self, err := os.Executable()
	check(err)
	check(exec.Command(self, "hold", address).Run())
}

// hold keeps a connection to the test open for as long as it lives.
func hold(address string) {
	conn, err := net.Dial("tcp", address)
	check(err)
	_, _ = io.Copy(io.Discard, conn)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
