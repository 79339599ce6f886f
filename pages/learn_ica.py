from adaptcore.ica.chapter import CHAPTER
from adaptcore.ui import reading

reading.show(CHAPTER)
