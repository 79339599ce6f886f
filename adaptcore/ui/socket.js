// A line to the server for one request at a time.

class Line {
  constructor(onLost) {
    this.onLost = onLost;
  }

  open() {
    if (this.socket?.readyState <= WebSocket.OPEN) return;
    this.socket = new WebSocket(new URL("live/frames", location.href.replace(/^http/, "ws")));
  }

  // Gives null if the line fails, or if `patience` milliseconds pass.
  ask(request, patience) {
    this.open();
    const { socket } = this;
    return new Promise((resolve) => {
      const lost = () => {
        this.close();
        this.onLost();
        finish(null);
      };
      const timer = patience && setTimeout(lost, patience);
      const finish = (reply) => {
        clearTimeout(timer);
        resolve(reply);
      };
      const send = () => socket.send(JSON.stringify(request));
      Object.assign(socket, { onopen: send, onclose: lost, onmessage: ({ data }) => finish(JSON.parse(data)) });
      if (socket.readyState === WebSocket.OPEN) send();
    });
  }

  close() {
    if (this.socket) Object.assign(this.socket, { onclose: null, onmessage: null }).close();
  }
}
