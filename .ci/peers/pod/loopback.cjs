// Community Solid Server has no option for its host and listens on every interface.
// Preloaded with `node --require`, this keeps it on loopback.
const { Server } = require("node:net");

const listen = Server.prototype.listen;
Server.prototype.listen = function (port, ...rest) {
  return listen.call(this, port, "127.0.0.1", ...rest);
};
