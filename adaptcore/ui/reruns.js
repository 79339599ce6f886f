// Streamlit asks for a script run at every key press on a slider, and drawing that run keeps the browser
// busy for longer than a frame takes. So while keys move a slider the request waits, and only the last one goes.

const RERUN_TAG = 0x5a; // how BackMsg.rerun_script begins

// Returns the function that ends the wait.
function holdReruns() {
  const { send } = WebSocket.prototype;
  let sendLast;
  WebSocket.prototype.send = function (message) {
    if (message[0] === RERUN_TAG) sendLast = () => this.send(message);
    else send.call(this, message);
  };
  return () => {
    WebSocket.prototype.send = send;
    sendLast?.();
  };
}
