"""The browser code: ES modules and CSS for the player, the lesson components and the page shell."""
