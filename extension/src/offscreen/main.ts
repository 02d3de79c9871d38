// A service worker can neither start a worker nor use a video encoder, so this document does it.
new Worker("encoder.js", { name: location.search.slice(1) });
