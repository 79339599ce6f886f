from adaptcore.mca.chapter import CHAPTER
from adaptcore.ui import reading

reading.show(CHAPTER)
