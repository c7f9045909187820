// On a narrow screen, a table that does not fit is laid out as one block for each row.
function foldWideTables() {
  for (const table of document.querySelectorAll(".scroll > table:has(thead)")) {
    table.classList.remove("wide");
    if (table.offsetWidth <= table.parentElement.clientWidth) continue;
    table.classList.add("wide");
    const names = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const cell of table.querySelectorAll("td")) cell.dataset.column = names[cell.cellIndex];
  }
}

addEventListener("resize", foldWideTables);
foldWideTables();
