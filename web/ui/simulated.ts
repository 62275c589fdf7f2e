export const SIMULATED_NETWORK =
  "A service worker simulates the network. It can tell what bandwidth, round trips and decoding cost on links of " +
  "100 Mbit/s and slower; it cannot tell of faster links, lost packets, TLS or a server's own time.";
