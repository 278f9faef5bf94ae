// Saves a figure as PNG, SVG or PDF, without leaving the page.
"use strict";

const EXPORT_WIDTH = 1100;
const PIXELS_PER_POINT = 3;
const TITLE_HEIGHT = 56;

async function saveFigure(figure, { data, layout }, format) {
  const parts = [
    figure.querySelector("h3"),
    figure.querySelector("select")?.selectedOptions[0],
    document.querySelector(".synthetic strong"),
  ];
  const title = parts.filter(Boolean).map((part) => part.textContent).join(" · ");
  const text = title.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  layout.title = { text, x: 0.012, y: 1, yanchor: "top", pad: { t: 16 }, font: { size: 15 } };
  layout.margin.t += TITLE_HEIGHT;
  const size = { width: EXPORT_WIDTH, height: figure.querySelector(".plot").clientHeight + TITLE_HEIGHT };
  const options = format === "svg" ? { format } : { format: "png", scale: PIXELS_PER_POINT };
  const image = await Plotly.toImage({ data, layout }, { ...size, ...options });

  const link = document.createElement("a");
  link.href = URL.createObjectURL(format === "pdf" ? await pdfOf(image, size) : blobOf(image));
  link.download = `${figure.dataset.file}.${format}`;
  link.click();
}

function blobOf(dataUrl) {
  const [, type, base64, body] = dataUrl.match(/^data:([^;,]+)(;base64)?,(.*)$/s);
  const content = base64 ? Uint8Array.from(atob(body), (c) => c.charCodeAt(0)) : decodeURIComponent(body);
  return new Blob([content], { type });
}

/** A one-page PDF that holds the picture without loss. Plotly itself writes no PDF in a browser. */
async function pdfOf(pngUrl, { width, height }) {
  const picture = await createImageBitmap(blobOf(pngUrl));
  const canvas = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
  canvas.drawImage(picture, 0, 0);
  const rgba = canvas.getImageData(0, 0, picture.width, picture.height).data;
  const rgb = new Uint8Array((rgba.length / 4) * 3);
  for (let at = 0; at < rgb.length; at++) rgb[at] = rgba[at + Math.floor(at / 3)];
  const deflated = new Blob([rgb]).stream().pipeThrough(new CompressionStream("deflate"));

  const stream = (entries, body) => [`<<${entries}/Length ${body.size}>>\nstream\n`, body, "\nendstream"];
  const objects = [
    ["<</Type/Catalog/Pages 2 0 R>>"],
    ["<</Type/Pages/Kids[3 0 R]/Count 1>>"],
    [`<</Type/Page/Parent 2 0 R/MediaBox[0 0 ${width} ${height}]/Contents 4 0 R/Resources<</XObject<</Figure 5 0 R>>>>>>`],
    stream("", new Blob([`${width} 0 0 ${height} 0 0 cm /Figure Do`])),
    stream(
      `/Subtype/Image/Width ${picture.width}/Height ${picture.height}/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/FlateDecode`,
      await new Response(deflated).blob(),
    ),
  ];
  let file = new Blob(["%PDF-1.4\n"]);
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  objects.forEach((object, at) => {
    index += `${String(file.size).padStart(10, "0")} 00000 n \n`;
    file = new Blob([file, `${at + 1} 0 obj\n`, ...object, "\nendobj\n"]);
  });
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${file.size}\n%%EOF\n`;
  return new Blob([file, index, trailer], { type: "application/pdf" });
}
