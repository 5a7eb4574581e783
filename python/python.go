// Package python carries the Python SDK inside the binary, so that a plugin
// author installs only grpcio and protobuf and can never have the wrong version.
package python

import (
	_ "embed"
	"encoding/base64"
	"os/exec"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	pb "github.com/phasescan/phasescan/proto/phasescan/v1"
)

var (
	// SDK is the source of the module that plugins import.
	//
	//go:embed phasescan.py
	SDK string
	//go:embed serve.py
	server string
)

// Command returns the command that serves the kernels of a Python file. Its Env
// holds the SDK and the protocol, and the caller adds to it.
func Command(interpreter, file string) *exec.Cmd {
	cmd := exec.Command(interpreter, "-u", "-c", "import os; exec(os.environ.pop('PHASESCAN_SERVER'))", file)
	protocol, err := proto.Marshal(protodesc.ToFileDescriptorProto(pb.File_phasescan_v1_kernel_proto))
	if err != nil {
		cmd.Err = err
	}
	cmd.Env = []string{"PHASESCAN_SDK=" + SDK, "PHASESCAN_SERVER=" + server, "PHASESCAN_PROTOCOL=" + base64.StdEncoding.EncodeToString(protocol)}
	return cmd
}
