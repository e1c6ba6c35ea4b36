// Strokes, and the figures of players. A figure is drawn at the origin, with a radius of 1.

// The game's angles run anticlockwise, and a canvas's clockwise.
const radians = (degrees) => (-degrees * Math.PI) / 180;

function ink(pen, colour, alpha, width = 1.5) {
  pen.fillStyle = pen.strokeStyle = colour;
  pen.globalAlpha = clamp(alpha, 0, 1);
  pen.lineWidth = width;
  pen.beginPath();
}

function line(pen, from, to) {
  pen.moveTo(...from);
  pen.lineTo(...to);
  pen.stroke();
}

function ring(pen, centre, radius) {
  pen.arc(...centre, radius, 0, 2 * Math.PI);
  pen.stroke();
}

function fillOutlined(pen, outline) {
  pen.strokeStyle = outline;
  pen.closePath();
  pen.stroke();
  pen.fill();
}

function drawWreck(pen, pose, colour, alpha) {
  ink(pen, colour, 0.6 * alpha, 0.28);
  line(pen, [-0.6, -0.6], [0.6, 0.6]);
  line(pen, [-0.6, 0.6], [0.6, -0.6]);
}

function drawWalker(pen, pose, colour, alpha, outline) {
  pen.rotate(radians(pose.facing));
  ink(pen, colour, 0.22 * alpha);
  pen.moveTo(0, 0);
  pen.arc(0, 0, 4, -0.4, 0.4);
  pen.fill();
  ink(pen, colour, alpha, 0.25);
  pen.arc(0, 0, 1, 0.9, -0.9);
  pen.lineTo(1.65, 0);
  fillOutlined(pen, outline);
}

function drawTank(pen, pose, colour, alpha, outline) {
  pen.rotate(radians(pose.heading));
  ink(pen, colour, 0.55 * alpha);
  for (const side of [-0.9, 0.55]) pen.roundRect(-1, side, 2, 0.35, 0.12);
  pen.fill();
  ink(pen, colour, alpha);
  pen.rect(-0.85, -0.58, 1.55, 1.16);
  pen.moveTo(0.7, -0.58);
  pen.lineTo(1, 0);
  pen.lineTo(0.7, 0.58);
  pen.fill();
  pen.rotate(radians(pose.facing - pose.heading));
  ink(pen, "#f4f5f7", alpha, 0.2);
  pen.arc(0, 0, 0.42, 0.3, -0.3);
  pen.lineTo(1.55, -0.12);
  pen.lineTo(1.55, 0.12);
  fillOutlined(pen, outline);
}
