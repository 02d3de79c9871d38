package network

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"testing"
)

// No way to wrap an IPv4 address makes a local one public.
func FuzzIsPublic(f *testing.F) {
	f.Add(uint32(0x0a000001))
	f.Add(uint32(0x7f000001))
	f.Add(uint32(0x0b000001))
	f.Fuzz(func(t *testing.T, number uint32) {
		ip := netip.AddrFrom4([4]byte(binary.BigEndian.AppendUint32(nil, number)))
		if isPublic(ip) && (ip.IsPrivate() || ip.IsLoopback() || ip.IsLinkLocalUnicast() || ip.IsMulticast() || ip.IsUnspecified()) {
			t.Fatalf("%v is public", ip)
		}
		for _, form := range []string{"::ffff:%x:%x", "::%x:%x", "64:ff9b::%x:%x", "64:ff9b:1::%x:%x", "2002:%x:%x::1", "::ffff:0:%x:%x"} {
			if wrapped := netip.MustParseAddr(fmt.Sprintf(form, number>>16, number&0xffff)); isPublic(wrapped) && !isPublic(ip) {
				t.Fatalf("%v is public, and %v is not", wrapped, ip)
			}
		}
	})
}
