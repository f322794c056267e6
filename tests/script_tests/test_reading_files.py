"""Files as people save them give the clean file's numbers, or a message with the cause."""

import re
import unittest
from unittest import mock

import fuzz
from helpers.support import kmeans, read

CLEAN = [(1.5, 20), (-3, 4.25), (5, 6)]
ARFF = """% A remark, with a comma
@RELATION r

@ATTRIBUTE x\tREAL
@attribute 'y value' numeric
@attribute class {1,2}
@DATA
1.5,20,1
% Another
-3, 4.25, '2'
5,6,1
"""
SIX = "a,8,4\nb,50,3\nc,12,5\nd,7,9\ne,3,1\nf,20,2\n"  # They add up to 100 and 24.
SAVED = {  # Each holds CLEAN, and is named for the rule that it guards.
    "no header and no last newline": "1.5,20\n-3,4.25\n5,6",
    "a last text column is the label": "1.5,20,a\n-3,4.25,b\n5,6,a\n\n",
    "spaces after the commas": "x, y\n1.5, 20\n-3, 4.25\n5, 6\n",
    "quoted numbers are numbers": '"x","y"\n"1.5","20"\n"-3","4.25"\n"5","6"\n',
    "R's write.csv, with named rows": '"","x","y"\n"Ohio",1.5,20\n"New York",-3,4.25\n"Iowa",5,6\n',
    "whole numbers under an empty name are row names": (
        '"","x","y"\n"7",1.5,20\n"3",-3,4.25\n"12",5,6\n'
    ),
    "a column named rownames": "rownames,x,y,kind\n1,1.5,20,a\n2,-3,4.25,b\n3,5,6,a\n",
    "R's write.table has a short header": (
        '"x" "y" "kind"\n"1" 1.5 20 "a b"\n"5" -3 4.25 "c"\n"9" 5 6 "c"\n'
    ),
    "a short header with tabs": "x\ty\n1\t1.5\t20\n2\t-3\t4.25\n3\t5\t6\n",
    "pandas with its index": ",x,y\n0,1.5,20\n1,-3,4.25\n2,5,6\n",
    "pandas with a shuffled index": ",x,y\n4,1.5,20\n0,-3,4.25\n9,5,6\n",
    "pandas' names after an empty corner": ",0,1\n0,1.5,20\n1,-3,4.25\n2,5,6\n",
    "German Excel: mark, semicolons, CRLF and empty rows": (
        "\ufeffOrt;Gr\xf6\xdfe;y\r\nK\xf6ln;1,5;20\r\n;;\r\nUlm;-3;4,25\r\nHof;5;6\r\n;;\r\n"
    ),
    "bytes that are not UTF-8": b"Ort;Gr\xf6\xdfe;y\nK\xf6ln;1,5;20\nUlm;-3;4,25\nHof;5;6\n",
    "Excel's sep= line is a title": "sep=;\nx;y\n1.5;20\n-3;4.25\n5;6\n",
    "dates with points are text": (
        "day;x;y\n01.02.2024;1,5;20\n02.02.2024;-3;4,25\n03.02.2024;5;6\n"
    ),
    "tabs keep the spaces and commas in a cell": (
        "city name\tx\ty\nNew York\t1.5\t20\nSan Jose, CA\t-3\t4.25\nZone 5\t5\t6\n"
    ),
    "decimal commas between tabs": "x\ty\n1,5\t20\n-3\t4,25\n5\t6\n",
    "decimal commas between spaces": "x y\n1,5 20\n-3 4,25\n5,0 6\n",
    "quoted decimal commas, and a true minus": 'x,y\n"1,5",20\n\u22123,"4,25"\n5,6\n',
    "comments of both kinds, anywhere": (
        "# Size: 3\n1.5 20 a\n## more\n-3 4.25 b\n% the end\n5\t6 a\n"
    ),
    "titles above an empty line": (
        "Survey 2024\nBy region, all\n\nx,y,kind\n1.5,20,a\n-3,4.25,b\n5,6,a\n"
    ),
    "a title padded with separators": "Survey,,\n,,\nkind,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n",
    "above bare numbers, the last line of words is the header": (
        "My data\nx y\n1.5 20\n-3 4.25\n5 6\n"
    ),
    "a separator at the end of some lines": "x,y,\n1.5,20,\n-3,4.25\n5,6,\n",
    "a separator at the end of the rows but not the header": "x,y\n1.5,20,\n-3,4.25,\n5,6,\n",
    "a quoted cell may span lines": 'x,note,y\n1.5,"two\nlines, ""quoted""",20\n-3,,4.25\n5,ok,6\n',
    "every row spans lines": (
        'at,x,y\n"1 A St\nUlm",1.5,20\n"2 B St\nUlm",-3,4.25\n"3 C St\nHof",5,6\n'
    ),
    "a quote inside a cell is a letter": 'size,x,y\n5" nail,1.5,20\nbolt,-3,4.25\n7" nail,5,6\n',
    "a last column that is mostly empty": "x,y,note\n1.5,20,\n-3,4.25,\n5,6,odd\n",
    "numbers with a space in them are text": (
        "who,phone,x,y\nAl,555 1234,1.5,20\nBo,555 9876,-3,4.25\nCy,555 1111,5,6\n"
    ),
    "a row may start with #": "color,x,y\n#f00,1.5,20\n#0f0,-3,4.25\n#00f,5,6\n",
    "a row, a comment and a row, each after # or %": (
        "name x y\n#1 1.5 20\n# a remark here\nb -3 4.25\n%c 5 6\n"
    ),
    "a header may start with #": "#,x,y\n1,1.5,20\n2,-3,4.25\n3,5,6\n",
    "a key that is not first": "x,y,ID\n1.5,20,1\n-3,4.25,2\n5,6,3\n",
    "a key written with .0": "index,x,y\n0.0,1.5,20\n1.0,-3,4.25\n2.0,5,6\n",
    "a row named total that is no total": "k,x,y\na,1.5,20\nb,-3,4.25\ntotal,5,6\n",
    "Na is a name, not a gap": "RI,Na\n1.5,20\n-3,4.25\n5,6\n",
    "a count above the rows": "3\n1.5,20\n-3,4.25\n5,6\n",
    "a title as wide as the header": "Sales, by region\n\nx,y\n1.5,20\n-3,4.25\n5,6\n",
    "a title with a year, as wide as the header": "Survey 2024\nx y\n1.5 20\n-3 4.25\n5 6\n",
    "a title and no header": "Survey of 2024\n1.5 20\n-3 4.25\n5 6\n",
    "names in a comment": "# x,y\n1.5,20\n-3,4.25\n5,6\n",
    "rows that are commented out": "# by us, 2024\nx,y\n1.5,20\n# 7,7\n-3,4.25\n#a,b\n5,6\n",
    "empty lines of each kind": "x,y\n\n1.5,20\n  \n-3,4.25\n,\n5,6\n",
    "a doubled tab": "1.5\t20\n-3\t\t4.25\n5\t6\n",
    "a short header above whole numbers": "x y\n7 1.5 20\n2 -3 4.25\n4 5 6\n",
    "a short header above names": "x,y\nOhio,1.5,20\nUtah,-3,4.25\nIowa,5,6\n",
    "years beside a text column": "land;1990;2000;note\nA;1,5;20;p\nB;-3;4,25;q\nC;5;6;r\n",
    "whole numbers after an empty corner": ",400,410\nA,1.5,20\nB,-3,4.25\nC,5,6\n",
    "years and nothing else": "2019,2020\n1.5,20\n-3,4.25\n5,6\n",
    "names that start with a digit": "who,100m,2020-01-04\nA,1.5,20\nB,-3,4.25\nC,5,6\n",
    "keys and classes by their words": (
        "userId,x,y,ZIP,target\n70,1.5,20,10115,0\n31,-3,4.25,80331,1\n55,5,6,10115,1\n"
    ),
    "a key may mix numbers and text": "Order No.,x,y\n70,1.5,20\nC31,-3,4.25\n55,5,6\n",
    "euros and percentages after the number": (
        "x;y\n1,50 \u20ac;20 %\n-3,00 \u20ac;4,25 %\n5,00 \u20ac;6 %\n"
    ),
    "dollars before the number": "x,y\n$1.50,20%\n-$3.00,4.25%\n$5.00,6%\n",
    "Windows' pound sign": b"x;y\n\xa31.5;20\n-\xa33;4.25\n\xa35;6\n",
    "a quoted line that starts with #": 'x,y,t\n1.5,20,"a\n# b"\n-3,4.25,c\n5,6,d\n',
    "a name may span lines": '"x\nin cm",y\n1.5,20\n-3,4.25\n5,6\n',
    "ARFF with comments among the rows": ARFF.replace("1.5,20,1", "1.5,20,1 % first\n%9,9,1"),
    "ARFF with spaces, and an escaped quote": ARFF.replace("'y value'", r"'Al\'s 50%'").replace(
        ",", " "
    ),
    "ARFF as Weka writes it": ARFF,
    "ARFF with CRLF": ARFF.replace("\n", "\r\n"),
    "years above tabs": "land\t2019\t2020\nA\t1.5\t20\nB\t-3\t4.25\nC\t5\t6\n",
    "years that pandas wrote as floats": "land,2019.0,2020.0\nA,1.5,20\nB,-3,4.25\nC,5,6\n",
    "a name may start with # of": "# of cars,y\n1.5,20\n-3,4.25\n5,6\n",
    "R's row numbers, saved a second time": "X,a,b\n1,1.5,20\n2,-3,4.25\n3,5,6\n",
    "years to come": "land,2100,2110\nA,1.5,20\nB,-3,4.25\nC,5,6\n",
    "years beside the name of a key": "id,2019,2020\n7,1.5,20\n9,-3,4.25\n4,5,6\n",
    "a year beside a name": "land,size,2020\nA,1.5,20\nB,-3,4.25\nC,5,6\n",
    "years above R's row names": '"2019" "2020"\n"7" 1.5 20\n"2" -3 4.25\n"4" 5 6\n',
    "titles with cells and dates above years": (
        '"From","Us",\n\n"On","2021-02-03",\n\n"Land","Tag","1990","1991","1992",\n'
        '"A","a","1.5","20","",\n"B","b","-3","4.25","",\n"C","c","5","6","",\n'
    ),
    "a title with a number of its own": "Rows,3,\n\nk,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n",
    "a quote in a comment opens nothing": '# a "b\n"k" x y\na 1.5 20\nb -3 4.25\nc 5 6\n',
    "words that run together": "IDNumber,x,custno,y\n91,1.5,7,20\n17,-3,3,4.25\n95,5,8,6\n",
    "a numbered class": "x,y,true_label2\n1.5,20,1\n-3,4.25,0\n5,6,1\n",
    "a numeric key and class in ARFF": (
        "@relation r\n@attribute ID integer\n@attribute x real\n@attribute y real\n"
        "@attribute class numeric\n@data\n9,1.5,20,1\n3,-3,4.25,2\n7,5,6,1\n"
    ),
    "row numbers with no header": "1,1.5,20\n2,-3,4.25\n3,5,6\n",
    "Java's spellings": "x,y\n1.5d,20\n-3,4.25f\n0x5p0,6\n",
    "quoted names that start with # or %": 'k,x,y\n"# 1 hit",1.5,20\n "% of",-3,4.25\n"#",5,6\n',
    "such names between spaces, with no header": '"# 1" 1.5 20\n"b" -3 4.25\n"% c" 5 6\n',
    "ARFF has no # comments": (
        "@relation r\n@attribute s string\n@attribute x real\n@attribute y real\n@data\n"
        "'# 1',1.5,20\n'% b',-3,4.25\n# 3,5,6\n"
    ),
    "a header that starts with %": "% fat;y;id\n1,5;20;71\n-3;4,25;19\n5;6;40\n",
    "such a header below a remark": "# made today\n% fat,id,y\n1.5,7,20\n-3,1,4.25\n5,9,6\n",
    "numpy's header": "# x y\n1.5 20\n-3 4.25\n5 6\n",
    "a remark that ends as a class's name does": "# two clusters\n1.5 20\n-3 4.25\n5 6\n",
    "such a remark with no space": "#no labels\n1.5 20\n-3 4.25\n5 6\n",
    "a remark above row numbers": "# x marks spots\n1 1.5 20\n2 -3 4.25\n3 5 6\n",
    "a header wins over a comment with names": "x,y\n# id,class\n1.5,20\n-3,4.25\n5,6\n",
    "years win over a comment with names": "# a,b,c\nk,2001,2002\na,1.5,20\nb,-3,4.25\nc,5,6\n",
    "falling years": "k,2021,2020\na,1.5,20\nb,-3,4.25\nc,5,6\n",
    "bars": "k | x | y\na, b | 1,5 | 20\nc | -3 | 4,25\nd | 5 | 6\n",
    "bars in text are no separators": "tags,x,y\na|b,1.5,20\nc|d,-3,4.25\ne|f,5,6\n",
    "months in six digits": "x,y,Month\n1.5,20,202301\n-3,4.25,202302\n5,6,202303\n",
    "dates and times in digits, with a gap": (
        "x,OrderDate,y\n1.5,20230131120000,20\n-3,,4.25\n5,20240229000000,6\n"
    ),
    "an NO that counts the rows": "NO,x,y\n7,1.5,20\n8,-3,4.25\n9,5,6\n",
    "losses in parentheses": "k;x;y\na;1,50 \u20ac;20\nb;(3,00) \u20ac;4,25\nc;5,00 \u20ac;6\n",
    "units in every column": "x,y\n1.5 km/h,20 \xb0C\n-3 km/h,4.25 \xb0C\n5 km/h,6 \xb0C\n",
    "units and no header": "a\t1.5 Years\t20 m2\nb\t-3 Years\t4.25 m2\nc\t5 Years\t6 m2\n",
    "names with units above units": "100 m,400 m\n1.5 s,20 s\n-3 s,4.25 s\n5 s,6 s\n",
    "addresses are no units": "at,x,y\n12 Broadway,1.5,20\n5 Elm,-3,4.25\n7 Mill Lane,5,6\n",
    "a street is no unit": "at,x,y\n12 Main St,1.5,20\n5 Main St,-3,4.25\n7 Main St,5,6\n",
    "hours and days are no units": (
        "at,on,x,y\n5 PM,1 May,1.5,20\n6 PM,2 May,-3,4.25\n7 PM,3 May,5,6\n"
    ),
    "a unit needs its space": "k,x,y\n1.6L,1.5,20\n2.5L,-3,4.25\n3L,5,6\n",
    "a unit and its plural": "x,y\n1.5 hrs,20 feet\n-3 hr,4.25 foot\n5 hrs.,6 feet\n",
    "units in other letters": "x;y\n1,5 KG;20 \xb5m\xb2\n-3 KG;4,25 \xb5m\xb2\n5 KG;6 \xb5m\xb2\n",
    "codes are no measurements": "k,x,y\n1st,1.5,20\n12A,-3,4.25\n4K,5,6\n",
    "a note right below the rows": "k,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n* provisional\n",
    "notes that a spreadsheet has padded": (
        "k,x,y\na,1.5,20\nb,-3,4.25\nc,5,6\n,,\nSource: us,,\nFigures are per head,,\n,,\n"
    ),
    "notes with years, below short rows": (
        "x,y\n1.5,20\n-3,4.25\n5,6\n\nCensus of 2020\nRevised in 2021\nPrinted in 2022\n"
    ),
    "a note below labeled rows": "a 1.5 20\nb -3 4.25\nc 5 6\n\nAll were weighed twice.\n",
    "a named column with nothing in it": "x,y,z\n1.5,20,\n-3,4.25,\n5,6,\n",
}
DAMAGED = {  # What is wrong, the text, and words that the error must hold.
    "text under the header": ("x,y\nfoo,bar\n5,6\n", "line 2", "foo"),
    "a word for a number under the header": ("name v\na oops\nb 1\nc 2\n", "line 2", "oops"),
    "words for all the numbers under the header": (
        "name x y\na oops bad\nb 1 2\nc 3 4\n",
        "line 2",
        "oops",
    ),
    "text after a closing quote": ('"x","y"\n"1.5" ,"2"\n', "quote"),
    "a letter O in the first number": ("a O.9\nb .1\nc .2\n", "line 1", "O.9"),
    "a letter after the first number": ("a 0.9x\nb .1\n", "line 1", "0.9x"),
    "text in one number of the first row": ("a,1,oops\nb,2,3\nc,4,5\n", "line 1", "oops"),
    "a space in the first label": ("New York 1 2\nOhio 3 4\nIowa 5 6\n", "line 1", "4 fields"),
    "a header that comes again": ("x,y\n1,2\nx,y\n5,6\n", "line 3", "'x'"),
    "a row that says it is the total": ("k,x\na,2\nb,5\nTotal,7\n", "line 4", "total"),
    "a total with a gap in it": ("id,x,k\n1,2,a\n2,5,b\nSum,7,\n", "line 4", "total"),
    "an unnamed total": ("x,y\n" + "7,2\n" * 5 + "35,10\n", "line 7", "total"),
    "no number at all": ("a NaN\n", "line 1"),
    "two signs": ("x,y\n5,+-3\n7,8\n", "line 2", "+-3"),
    "infinity": ("x,y\n5,inf\n7,8\n", "line 2", "finite"),
    "an open quote among numbers": ('x,y\n7.5,8\n1,"2\n3,4\n', "line 3", "quote"),
    "an open quote in text": ('x,t\n7,a\n1,"b\n3,c\n', "line 3", "quote"),
    "an open quote in the first row": ('"a,1,2\n"b",3,4\nc,5,6\nd,7,8\n', "line 1", "quote"),
    "letters after all the first numbers": ("a,1.5x,2.5x\nb,1,2\nc,3,4\n", "line 1", "1.5x"),
    "a total in more words": ("k,x\na,2\nb,5\nTotal (all),7\n", "line 4", "total"),
    "a long row": ("x,y\n7,8\n3,4,5\n5,6\n", "line 3", "3 fields"),
    "numbers among text": ("x,y\n" + "7,a\n" * 300 + "8,9\n" * 100, "line 302", "'9' in y"),
    "a number among limits": ("x,y\n" + "7,<0.5\n" * 20 + "8,9\n", "line 22", "'9' in y"),
    "a spreadsheet's error": ("x,y\n1,2\n#BEZUG!,#BEZUG!\n5,6\n", "line 3", "#BEZUG!"),
    "a spreadsheet's error as the first row": ("x,y\n#SPILL!,2\n5,6\n7,8\n", "line 2", "missing"),
    "a row with # and no space": ("x,y\n1,2\n#8,8\n5,6\n", "line 3", "#8"),
    "letters for millions": ("k,x,size\na,1,950\nb,2,1.2M\nc,4,3.5bn\nd,9,2.5M\n", "in size"),
    "letters for thousands": ("k,x,n\na,1,1.5K\nb,2,20K\n", "line 2", "in n", "--exclude 3"),
    "years far apart": ("land 2100 2150\nA 1.5 20\nB -3 4.25\n", "--header", "--no-header"),
    "two units": ("k,x,mass\na,1,5 kg\nb,2,300 g\nc,4,2 kg\n", "in mass"),
    "a word among units": ("k,x,mass\na,1,5 kg\nb,2,oops\nc,4,2 kg\n", "line 3", "oops"),
    "a last row that lost its numbers": ("k,x,y\na,1,2\nb,3,4\nNew York\n", "line 4"),
    "such a row below an empty line": ("k,x,y\na,1,2\nb,3,4\n\nNew York,,\n", "line 5", "missing"),
    "a short row below an empty line": ("k,x,y\na,1,2\nb,3,4\n\nNew York,7\n", "line 5"),
    "a short row with a typo": ("k,x,y\na,1,2\nb,3,4\n\nNew York,7x\n", "line 5"),
    "a short row with NA": ("k,x,y\na,1,2\nb,3,4\n\nNew York,NA\n", "line 5"),
    "a last row whose name starts as notes do": ("k,x\na,1\nb,3\nSource Inc,\n", "line 4"),
    "a last row whose name is in parentheses": ("k,x\na,1\nb,3\n(not set),\n", "line 4"),
    "a long name that lost its numbers": ("k,x\na,1\nb,3\nIsle of Man North,\n", "line 4"),
    "a note among the rows": ("k,x,y\na,1,2\n\nSource: us\nb,3,4\n", "line 4"),
    "names apart from years": ("k,a,b\n\nk,2001,2002\na,1.5,20\n", "line 1", "line 3", "--header"),
    "a short header above years": ("a,b\nk,2001,2002\na,1.5,20\n", "line 1", "line 2", "--header"),
    "a total on top": ("k,x,y\nWorld,100,24\n" + SIX, "line 2", "total"),
    "a total on top of labeled rows": ("\nAll 7 9\na 2 5\nb 5 4\n", "line 2", "total"),
    "a total below subtotals": (
        "k,x,y\na,10,1\nb,20,2\nSubtotal,30,3\nc,35,4\nd,41,3\nSubtotal,76,7\nGrand Total,106,10\n",
        "line 8",
    ),
    "a total that is a little off": ("k,x,y\n" + SIX + "Total,103,25\n", "line 8", "total"),
    "an average on top": ("k,x,y\nNational average,17,4\n" + SIX, "line 2", "average"),
    "a mean below labeled rows": ("a 2 5\nb 5 4\nc 9 1\nMean 5.3 3.3\n", "line 4", "average"),
    "pandas' margins": ("k,x,y\n" + SIX + "All,100,24\n", "line 8", "total"),
    "a total beside three rates": ("k,n,p,q,r\na,5,1,2,3\nb,7,3,4,9\nTotal,12,2,3,5\n", "line 4"),
    "a total with a 0 for a rate": ("k,n,p\na,5,1.5\nb,7,3\nTotal,12,0\n", "line 4"),
    "a total of gains and losses": ("k,x\na,10\nb,-3\nTOTAL:,7\n", "line 4", "total"),
    "a total of labels that hold its name": ("Allen 2 5\nHall 5 4\nAll 7 9\n", "line 3"),
    "an average of large amounts": (
        "k,x\na,123456789.01\nb,123456799.02\nc,123456700\nMean,123456762.68\n",
        "line 5",
    ),
    "a total and then an average": ("k,x,y\n" + SIX + "Sum,100,24\nAvg,16.7,4\n", "line 9"),
    "ARFF with weights": (ARFF.replace("1.5,20,1", "1.5,20,1, {2}"), "line 8", "weight"),
    "sparse ARFF": (ARFF.replace("1.5,20,1", "{0 1.5}"), "sparse"),
    "ARFF with no @data": (ARFF.replace("@DATA", ""), "@data"),
    "whole lines in quotes": (
        '"k,x,y"\n"a,1.5,20"\n"b,3,4"\n',
        "line 2",
        "whole line is in quotes",
    ),
    "such lines with spaces": ('"a 1.5 20"\n"b 3 4"\n', "line 1", "whole line is in quotes"),
    "one line in quotes": ('k;x\na;1\n"b;3"\nc;7\n', "line 3", "whole line is in quotes"),
    "a line of settings": ("9 2 2\n1.5 20 a\n3 4.25 a\n5 6 b\n", "line 1"),
    "a total below labeled rows": ("a 1.5 2\nb 3 4\nTotal 4.5 6\n\n", "line 3", "total"),
    "gaps, by column": ("x,y,z\n7,,\n3,4,\n5,6,3\n", "line 2", "z (2), y (1)", "--exclude 3 with"),
}


class Reading(unittest.TestCase):
    def assert_points(self, data, points, options=""):
        with self.subTest(data[:80], options=options):
            table = read(data, *options.split())
            self.assertEqual(list(zip(*table.columns)), points)

    def assert_refused(self, data, *words, options=""):
        with self.subTest(data[:80], options=options):
            with self.assertRaises(kmeans.InputError) as caught:
                read(data, *options.split())
            for word in words:
                self.assertIn(word, str(caught.exception))


class LabeledRows(Reading):
    def test_any_label(self):
        for label in [*b'# % @data a,b "x a;b NaN a_b'.split(), b"\xc2\xa0", b"\xff\xfe", b"\0"]:
            self.assert_points(b"%s 1.5 20\n%s -3 4.25\n%s 5 6\n" % (label, label, label), CLEAN)

    def test_any_whitespace_and_line_ends(self):
        for end in ["\n", "\r\n", "\r", "\n\n", " \t\n \n", "\r\r\n"]:
            rows = end.join(["a 1.5 20", " b  -3\f4.25", "c\t5\t6"])
            for text in (rows, rows + end, end + rows, "\ufeff" + rows):
                self.assert_points(text, CLEAN)

    def test_long_runs_of_blank_lines(self):
        self.assert_points("\n" * 200_000 + "a 5\nb 7" + "\n" * 200_000, [(5,), (7,)])

    def test_javas_spellings(self):
        decimal = {"0.9d": 0.9, "95e-2F": 0.95, "+.2": 0.2, "0.11f": 0.11, "1.": 1, "007": 7}
        others = {"0x1p-7": 2**-7, "-0X.8P1D": -1, "0x1fp0f": 31, "1E+2": 100, "1e-999": 0}
        for word, value in (decimal | others).items():
            self.assert_points(f"a {word}\nb 0\n", [(value,), (0,)])

    def test_what_java_refuses_or_is_not_finite(self):
        for word in [
            "1_0",
            "0x10",
            "inf",
            "-Infinity",
            "1e999",
            "0x1p9999",
            "1e151",
            "1ff",
            "0.9x",
            "1e",
        ]:
            self.assert_refused(f"a 1\n\nb {word}\nc 2\n", "line 3", word)

    def test_ragged_rows(self):
        self.assert_refused("a 1 2\nb 3\nc 4 5\n", "line 2", "2 fields", "3")
        self.assert_refused("a 1 2\nb 3 4 5\n6 7\nc 8 9\n", "line 2")  # The total is right.
        self.assert_refused("a 1 \nb 3 4 5\nc 6 7\nd 8 9\n", "line 1")
        self.assert_refused("a\nb 1\nc 2\n", "line 1")

    def test_long_files_are_read_across_chunks(self):
        rows = [f"r{i} {i} {i / 4}" for i in range(12_000)]
        for end in ("\n", "\r\n", "\r"):
            self.assert_points(end.join(rows), [(i, i / 4) for i in range(12_000)])
        self.assert_refused("\n".join([*rows, "last 1 oops"]), "line 12001", "oops")

    def test_labels_that_are_all_numbers(self):
        self.assert_points("1 550\n2 557\n", [(550,), (557,)])  # Row numbers.
        self.assert_points("1.5 20\n-3 4.25\n5 6\n", CLEAN)  # A fraction.
        self.assert_points("1.5, 20\n-3, 4.25\n5, 6\n", CLEAN)
        self.assert_points("1.5 20\nb 4.25\n", [(20,), (4.25,)])
        for text in [
            "664 550\n665 557\n",
            "664.0\t550\n665.0\t557\n",
            "# mine\n664 550\n665 557\n",
        ]:
            self.assert_refused(text, "--label 1", "--label none")
            self.assert_points(text, [(664, 550), (665, 557)], "--label none")
            self.assert_points(text, [(664, 550), (665, 557)], "--columns 1-2")
            self.assert_points(text, [(550,), (557,)], "--label 1")
        self.assert_points("0 5\n1 7\n", [(0, 5), (1, 7)], "--label none")

    def test_values_from_0_to_1_keep_the_assignments_reading(self):
        for text, points, is_noted in [
            ("0.5 0.25\n0.7 1\n", [(0.25,), (1,)], True),
            ("0.5 0.25\n7 1\n", [(0.25,), (1,)], False),
            ("S 1\t0.4\n", [(1, 0.4)], False),
        ]:
            self.assert_points(text, points)
            self.assertEqual("--label none" in kmeans.note_on(read(text)), is_noted)

    def test_a_simple_first_row_between_spaces_is_a_point(self):
        for first in ["2000", "0 1", "0 1 2", "1 2 3", "10 20 30 40", "0 1 2 3 4", "202301"]:
            point = tuple(map(float, first.split()))
            below = [(1850.5,) * len(point), (7.25,) * len(point)]
            for labels, gap in [("abc", " "), ("123", " "), ("abc", "  ")]:
                text = "".join(
                    f"{label}{gap}{' '.join(f'{x:g}' for x in row)}\n"
                    for label, row in zip(labels, [point, *below])
                )
                self.assert_points(text, [point, *below])
        self.assert_points("a\t0 1 2\nb\t1.5 2 3\n", [(0, 1, 2), (1.5, 2, 3)])

    def test_years_dates_and_long_counts_between_spaces_get_a_question(self):
        for first in ["2000 2005", "202301 202302", "0 1 2 3 4 5", "5 9 20 21 50 99"]:
            point = tuple(map(float, first.split()))
            row = (7.5,) * len(point)
            text = f"\n\r\nk {first}\na {' '.join(map(str, row))}\n"
            self.assert_refused(text, "line 3", "--header", "--no-header")
            self.assert_points(text, [row], "--header")
            self.assert_points(text, [point, row], "--no-header")

    def test_a_total_between_spaces_is_refused_only_under_its_own_name(self):
        rows = SIX.replace(",", " ")
        self.assertEqual(read(rows + "g 100 24\n").n, 7)
        self.assert_refused((rows + "g 100 24\n").replace(" ", "\t"), "line 7", "total")
        self.assert_refused("a 0 1 2\n\nb 1.5 2 3\nTotal 1.5 3 5\n", "line 4", "total")
        self.assertEqual(read("all 0 1 2\nb 1.5 2 3\nall 1.5 3 5\n").n, 3)  # It is a class.

    def test_labels_that_may_hold_spaces(self):
        text = "Store 1\t0.4\nStore 2\t0.5\n"
        self.assert_refused(text, "tabs", "--label 1")
        self.assert_points(text, [(0.4,), (0.5,)], "--label 1")
        self.assert_points("a\t1 2\nb\t3 4\n", [(1, 2), (3, 4)])


class CountedPoints(Reading):
    def test_every_column_is_a_coordinate(self):
        text = "% 2 dimensions\r\n% 3 points\r\n1 5\r\n2 6\r\n\r\n3 7\r\n"
        self.assert_points(text, [(1, 5), (2, 6), (3, 7)])
        self.assert_points("% 1 dimensions\n% 2 points\n0.5\n7\n", [(0.5,), (7,)])

    def test_wrong_counts(self):
        self.assert_refused("% 2 dimensions\n% 3 points\n1 5\n2 6\n", "line 2", "2 rows, not 3")
        self.assert_refused("% 2 dimensions\n% 1 points\n1 5\n2 6\n", "line 2", "2 rows, not 1")
        self.assert_refused("% 3 dimensions\n% 2 points\n1 5\n2 6\n", "line 3", "2 fields", "3")
        self.assert_refused("% 3 dimensions\n% 2 points\n1,5\n2,6\n", "line 3", "2 fields", "3")
        self.assert_refused("% 1 dimensions\n% 2 points\n1 5\n2 6\n", "line 3", "2 fields", "1")
        self.assert_refused("% 2 dimensions\n% -2 points\n1 5\n2 6\n", "not -2")
        self.assert_refused("% 2 dimensions\n% 2 points\n", "0 rows")
        self.assert_refused("4\n1.5,20\n-3,4.25\n5,6\n", "line 1", "3 rows, not 4")


class Tables(Reading):
    def test_files_as_people_save_them(self):
        for rule, text in SAVED.items():
            with self.subTest(rule):
                self.assert_points(text, CLEAN)

    def test_the_table_that_we_write_reads_back(self):
        for rule, text, options in [
            *((rule, text, "") for rule, text in SAVED.items()),
            ("labels that are fractions", "0.5 0.25\n0.75 1\n", ""),
            ("labels of any kind", '# 0.5\n"x 0.25\n7 1\n', ""),
            ("a first coordinate that counts", "1 50\n2 7\n", "--label none"),
            ("a sole column that counts", "n\n1\n2\n", ""),
            ("numbers as names", "g,10,20,30\na,0.5,1,2\nb,3,4,5\n", "--header"),
        ]:
            with self.subTest(rule):
                table = read(text, *options.split())
                written = kmeans.encoded("".join(kmeans.table_with_ids(table, [0] * table.size)))
                self.assert_points(written, list(zip(*table.columns)))

    def test_numbers_that_may_be_names_get_a_question(self):
        for rule, text, first in [
            ("minutes", "g,5,15,60\na,0.5,2,3\n", (5, 15, 60)),
            ("doses above tabs", "g\t0\t10\t100\na\t0.5\t2\t3\n", (0, 10, 100)),
            ("pandas' two names", "0,1\n0.5,2\n", (0, 1)),
        ]:
            with self.subTest(rule):
                row = (0.5, 2, 3)[: len(first)]
                self.assert_refused(text, "line 1", "--header", "--no-header")
                self.assert_points(text, [row], "--header")
                self.assert_points(text, [first, row], "--no-header")
        months, days = "202212,202301,202302,202303", "20230101,20230108,20230115,20230122"
        for names in (months, days, "1,2,3,4"):
            text = f"k,{names}\na,5,7,4,4\nb,9,3,2,8\n"
            self.assert_refused(text, "line 1", "--header", "--no-header")
            self.assert_refused(text.replace(",", "\t"), "line 1", "--header", "--no-header")
            self.assert_points(text, [(5, 7, 4, 4), (9, 3, 2, 8)], "--header")
        self.assert_refused("k,2019,2020\na,1800,2000\nb,3,4\nc,5,6\n", "--header", "--no-header")
        self.assert_refused("k,2019,2020\nb,3,4\nc,5,6\na,1800,2000\n", "--header", "--no-header")
        self.assert_points("k,2019,2020\na,1.5,2\n", [(2019, 2020), (1.5, 2)], "--no-header")
        self.assert_points("a 0 1\nb 0.5 0.25\n", [(0, 1), (0.5, 0.25)])  # The assignment's.
        above_row_names = '"5" "15" "60"\n"a" 0.5 2 3\n"b" 1 4 9\n'
        self.assert_refused(above_row_names, "--header")
        self.assert_points(above_row_names, [(3,), (9,)], "--header --columns 60")

    def test_one_year_above_amounts_gets_a_question(self):
        for amounts in [(1850.5, 310.5), (1850, 95000, 420), (3500,), (-900.5, 4)]:
            text = "k,2020\n" + "".join(f"a,{x}\n" for x in amounts)
            self.assert_refused(text, "line 1", "--header", "--no-header")
            self.assert_points(text, [(x,) for x in amounts], "--header")
            self.assert_points(text, [(x,) for x in (2020, *amounts)], "--no-header")
        self.assert_points("k,2020\na,1.5\nb,2500000\n", [(1.5,), (2500000,)])
        self.assert_points("a,1985\nb,1990\nc,0\n", [(1985,), (1990,), (0,)])

    def test_samples_that_are_numbered_out_of_order_get_a_question(self):
        order, row = (4, 5, 6, 1, 2, 3, 10, 9, 8, 7), (12, 0, 7, 7, 95, 3, 41, 8, 8, 2)
        first, second, ranks = ("k," + ",".join(map(str, xs)) for xs in (order, row, order[::-1]))
        self.assert_refused(f"{first}\n{second}\n", "line 1", "--header", "--no-header")
        self.assert_points(f"{first}\n{second}\n", [row], "--header")
        self.assert_points(
            f"{first}\n{ranks}\n", [order, order[::-1]]
        )  # Each row ranks ten things.

    def test_a_header_with_a_name_that_is_a_number_is_offered_header(self):
        text = "rank,town,2001.2011\n12,a,0.5\n69,b,-2.5\n"
        self.assert_refused(text, "line 1", "'rank'", "give --header if")
        self.assert_points(text, [(12, 0.5), (69, -2.5)], "--header")

    def test_status_words_are_offered_na_and_all_their_columns_at_once(self):
        text = "x,y,z\n1.5,20,5\nFault,2,6\n3,4,7\n7,Off,9\n"
        self.assert_refused(text, "line 3", "write NA", "--exclude 1-2")
        self.assert_points(text, [(5,), (6,), (7,), (9,)], "--exclude 1-2")
        with self.assertRaisesRegex(ValueError, "write NA if it marks a gap$"):
            read(text, "--exclude", "z")

    def test_an_unnamed_first_column_that_dwarfs_the_rest_gets_a_question(self):
        self.assert_refused("90017,1,2\n10045,3,5\n", "--label 1", "--label none")
        self.assert_points("90017,1,2\n10045,3,5\n", [(1, 2), (3, 5)], "--label 1")
        self.assert_points("917,1,2\n145,3,5\n", [(917, 1, 2), (145, 3, 5)])

    def test_a_line_of_separators_is_named_or_is_a_row(self):
        text = "x,y\n7,2\n,\n\n5,6\n,\n"
        self.assertEqual((read(text).size, read(text).source.left_out), (2, [3]))
        for saved in (text, 'x\n7\n""\n5\n'):
            table = read(saved, "--skip-missing")
            self.assertEqual(list(kmeans.id_cells(table, [0, 1])), ["0", "NA", "1"])

    def test_limits_and_percent_signs_go_by_value(self):
        self.assert_points("x\n1e145\nNA\n0.001e152\n", [(1e145,), (1e149,)], "--skip-missing")
        self.assert_refused("x\nNA\n2000000e144\n", "line 3", "finite", options="--skip-missing")
        self.assert_points("x\n30%\n0\n0.0\n5%\n", [(30,), (0,), (0,), (5,)])
        self.assert_refused("x\n30%\n0\n5%\n4\n", "line 5", "percent")
        self.assert_refused("x\n$3\n$4\n\u20ac5\n", "line 4", "unit")

    def test_rows_that_only_look_like_totals(self):
        for values in ([2**i for i in range(12)], [0, 0, 0, 0, 5, 5], [0] * 7):
            text = "x,y\n" + "".join(f"{x},{2 * x}\n" for x in values)
            self.assert_points(text, [(x, 2 * x) for x in values])
        for rule, text in [
            ("halvings", "".join(f"r,{2.0**-i * 64}\n" for i in range(14))),
            ("a large first row", "big,101,24\n" + SIX),
            ("the middle of a lattice", "o,0,0\na,900,0\nb,-900,0\nc,0,900\nd,0,-900\ne,0,0\n"),
            ("an ordinary row near the mean", SIX + "g,17,4\n"),
            ("a class named average", "average,9,9\npoor,1,2\ngood,5,4\naverage,5,5\n"),
            ("the largest of its kind, named Total", "Total,45,10\n" + SIX),
            ("a name with such a word", SIX + "Mean Girls,17,4\n"),
            ("a title with the right sums", "Total Recall,7,9\na,2,5\nb,5,4\n"),
            ("a class named ALL", "ALL,7,9\nAML,2,5\nALL,5,4\n"),
            ("one sum beside values below all others", "All,7,1,2\na,2,5,6\nb,5,4,8\n"),
            ("an average with no such name", SIX + "Nation,16.6667,4\n"),
            ("flags that round to their mean", "Average,0,0\na,0,0\nb,0,1\nc,1,0\n"),
            ("one column that adds up", "a,2\nb,4\nc,3\nd,6\ne,5\nf,20\n"),
        ]:
            self.assertEqual(read(text).n, text.count("\n"), rule)

    def test_a_total_counts_the_rows_that_are_skipped(self):
        for last, kind in [("State,110,24", "total"), ("Average,15.7,4", "average")]:
            text = f"k,x,y\n{SIX}g,10,NA\n{last}\n"
            self.assert_refused(text, "line 9", kind, options="--skip-missing")

    def test_gases_and_counts_are_no_keys(self):
        for name in ("NO", "No", "NO2", "no_2", "NO2(GT)", "PT08.S4(NO2)", "NO\u2082", "days"):
            self.assert_points(f"x,{name}\n1.5,4\n2.5,9\n7,5\n", [(1.5, 4), (2.5, 9), (7, 5)])
        self.assert_points("x,time\n1.5,202399\n2.5,201001\n", [(1.5, 202399), (2.5, 201001)])

    def test_a_gap_changes_no_columns_role(self):
        for name, cell, names in [
            ("target", "2.5", ["x", "target"]),
            ("target", "2", ["x"]),
            ("code", "0.25", ["x", "code"]),
            ("date", "20230131", ["x"]),
            ("date", "17", ["x", "date"]),
        ]:
            for other in (cell, "NA"):
                text = f"x,{name}\n7,{cell}\n3,{other}\n5,{cell}\n"
                self.assertEqual(read(text, "--skip-missing").names, names, text)

    def test_a_rare_number_among_names_is_a_name(self):
        for text in ("k,x\n808,7\n" + "a,7\n" * 8, "k,x\n" + "a,7\n" * 3000 + "808,7\n"):
            self.assertEqual((read(text).names, read(text).label), (["x"], 0))

    def test_accounts(self):
        text = 'k,x\na," $(1,200.50)"\nb, $ -  \nc,-\nd,($3)\ne,$   7\n'
        self.assert_points(text, [(-1200.5,), (0,), (-3,), (7,)], "--skip-missing")
        self.assert_points("k;x\na;(2,5%)\nb;4%\n", [(-2.5,), (4,)])
        self.assert_points('k,x\na,"12,34,567"\nb,"5,00,000"\n', [(1234567,), (500000,)])
        self.assert_points("k,x\na,1 year\nb,NA\nc,3 years \n", [(1,), (3,)], "--skip-missing")

    def test_a_gap_in_every_row_gets_the_columns_to_leave_out(self):
        text = "k,a,b,c,d\np,1,2,,\nq,3,,5,\nr,4,8,,9\ns,7,1,,\n"
        self.assert_refused(text, "; give --exclude 4-5 with --skip-missing, or fill")
        self.assert_points(text, [(1, 2), (4, 8), (7, 1)], "--exclude 4-5 --skip-missing")
        self.assert_refused("a,b,c\n5,,1\n7,2,\n5,,\n7,,3\n8,2,\n", "; give --exclude 2-3, or")
        mostly_gaps = "x,p,q,r,s\n" + "7,,,,\n" * 3 + "8,1,2,3,4\n"
        advice = "; give --exclude 2-5, or give --skip-missing to cluster only 1 row"
        self.assert_refused(mostly_gaps, advice)

    def test_a_header_that_looks_like_a_comment_costs_no_row(self):
        for options in ("", "--header"):
            self.assert_points("% urban,gdp\n1.5,20\n-3,4.25\n5,6\n", CLEAN, options)
            self.assert_points("k,a,b\np,2019,2020\nq,3,4\n", [(2019, 2020), (3, 4)], options)
        self.assert_points("k,a,b\n\np,2019,2020\nq,3,4\n", [(2019, 2020), (3, 4)], "--header")

    def test_a_header_of_the_wrong_length_is_never_dropped_for_a_row(self):
        for text in [
            "k,x,y,z\na,1.5,20\nb,3,4\n",
            "k;x;y;z\n\na;1.5;20\nb;3;4\n",
            "k\t2019\t2020\t2021\na\t1.5\t20\nb\t3\t4\nc\t5\t6\n",
        ]:
            for options in ("", "--header"):
                self.assert_refused(text, "line 1", "4 fields", options=options)
        for text in ("petal length petal width\n1.5 20\n3 4\n", "W,H\n\n7,1.5,20\n2,3,4\n"):
            self.assertEqual(read(text).n, 2)
            self.assert_refused(text, "line 1", "fields", options="--header")
        self.assert_points(
            "Sales, by land, in tons, net\nk,2019,2020\na,1.5,20\nb,3,4\n", [(1.5, 20), (3, 4)]
        )
        self.assert_points(
            "Sales of the last months\nk 5 15 60\na 1.5 2 3\nb 4 5 6\n",
            [(1.5, 2, 3), (4, 5, 6)],
            "--header",
        )

    def test_only_the_title_next_to_the_rows_may_be_a_header_of_the_wrong_length(self):
        long, short, rows = "k,x,y,z\n", "Our survey\n", "a,1.5,20\nb,3,4\nc,5,6\n"
        self.assert_refused(short + long + rows, "line 2", "4 fields")
        self.assert_points(long + short + rows, [(1.5, 20), (3, 4), (5, 6)])

    def test_exclude(self):
        self.assert_points("x,year,y\n5,2007,2\n", [(5, 2)], "--exclude year")
        self.assert_points("# 1 2 3\nb 4 5 6\n", [(1,), (4,)], "--exclude 3-4")
        self.assert_points("x,y,z\n5,6,7\n", [(5,)], "--columns 1-2 --exclude y")
        self.assert_refused("x\n5\n", "no numbers", options="--exclude x")

    def test_names_that_are_numbers_are_not_taken_for_positions(self):
        pandas = ",0,1\n0,1.5,20\n1,3,4.25\n"
        self.assert_points(pandas, [(1.5, 20), (3, 4.25)], "--columns 0,1")
        for new in (pandas, ",1,0\n0,20,1.5\n1,4.25,3\n"):
            table = read(new, clustered=read(pandas))
            self.assertEqual(list(zip(*table.columns)), [(1.5, 20), (3, 4.25)])

    def test_one_column(self):
        for text in [
            "1.5\n2\n",
            "petal length\n1.5\n2\n",
            '"x"\n"1" 1.5\n"2" 2\n',
            "x;\n1,5;\n2;\n",
        ]:
            self.assert_points(text, [(1.5,), (2,)])
        self.assert_points("n\n1\n2\n", [(1,), (2,)])

    def test_thousands(self):
        for text in [
            'k,x\nA,"1,200.5"\nB,950\nC,"1,015,300"\n',
            "k;x\nA;1.200,5\nB;950\nC;1.015.300\n",
            "k;x\nA;1\u202f200,5\nB;950\nC;1 015 300\n",
            "k\tx\nA\t1'200.5\nB\t950\nC\t1'015'300\n",
        ]:
            self.assert_points(text, [(1200.5,), (950,), (1015300,)])
        self.assert_points('x,y\n7,"1,234"\n5,"2,500"\n', [(7, 1234), (5, 2500)])
        self.assert_points("x;y\n1,5;1.234\n2,5;7\n", [(1.5, 1234), (2.5, 7)])
        self.assert_points("x;y\n1.5;1.234\n2.5;7\n", [(1.5, 1.234), (2.5, 7)])
        self.assert_points("x;y\n7;0,234\n5;1,234\n", [(7, 0.234), (5, 1.234)])
        self.assert_refused("x;y\n7;950\n5;1.234\n", "line 3", "1.234", "thousands")
        self.assert_refused("x\ty\n7\t1,234\n5\t7\n", "line 2", "1,234", "thousands")

    def test_a_column_keeps_to_one_spelling_to_its_end(self):
        rows = "7;7\n" * 3000
        self.assert_points(f"x;y\n{rows}1,5;2.5\n", [(7, 7)] * 3000 + [(1.5, 2.5)])
        self.assert_refused(f"x;y\n1,5;2\n{rows}2.5;2\n", "line 3003", "'2.5' in x")
        self.assert_refused("k,x\na,30%\nb,0.4\n", "line 3", "0.4")
        self.assert_refused("k,x\na,0.4\nb,0.5\nc,30%\n", "line 4", "30%")

    def test_a_comma_that_may_be_a_decimal_mark_or_a_separator(self):
        for text in ("a 0,9\nb 0,25\n", "Preis in Euro\n7,9\n3,25\n"):
            self.assert_refused(text, "decimal commas", "--label none")
        self.assert_points("a 0,9\nb 0,25\n", [(9,), (25,)], "--label none")
        self.assert_points("a 0,9 0,5\nb 0,25 1,0\n", [(0.9, 0.5), (0.25, 1)])
        self.assert_points("x\n1,5\n2,25\n", [(1.5,), (2.25,)])

    def test_rows_that_only_look_like_headers_or_keys(self):
        for rule, text, points in [
            ("years above years", "a,2019,2020\nb,2018,2021\n", [(2019, 2020), (2018, 2021)]),
            ("amounts under names", "k,p,q\n\na,1800,2100\nb,950,7\n", [(1800, 2100), (950, 7)]),
            ("three steps above whole numbers", "a 1 2 3\nb 7 5 9\n", [(1, 2, 3), (7, 5, 9)]),
            ("steps above steps", "a 1 2 3 4\nb 5 6 7 8\n", [(1, 2, 3, 4), (5, 6, 7, 8)]),
            ("a month above a month", "a,202301\nb,202207\n", [(202301,), (202207,)]),
            ("0, 1, 2 above whole numbers", "0,1,2\n3,4,5\n", [(0, 1, 2), (3, 4, 5)]),
            ("but above a fraction, pandas' names", "0,1,2\n3.5,4,5\n", [(3.5, 4, 5)]),
            ("an X that counts, beside a Y", "X,Y\n1,50\n2,7\n", [(1, 50), (2, 7)]),
            ("an x that counts", "x,y\n1,50\n2,7\n", [(1, 50), (2, 7)]),
            ("names that end as keys do", "acid,Price Index\n3,104\n1,9\n", [(3, 104), (1, 9)]),
            ("a target with fractions", "x,target\n3,1.5\n1,2\n", [(3, 1.5), (1, 2)]),
        ]:
            with self.subTest(rule):
                self.assert_points(text, points)
        self.assert_refused("a,1850,2100\nb,950,1400\n", "--header", "--no-header")

    def test_row_numbers_count_to_the_last_row(self):
        rows = [(i, 7) for i in (*range(3000), 5)]
        self.assert_points("".join(f"{a},{b}\n" for a, b in rows), rows)

    def test_no_choice_is_silent(self):
        table = read('Title\nn,code,x,y,kind\n1,p,1.5,20, a\n# c\n2,q,-3,4,"b\nc"\n')
        self.assertEqual(
            kmeans.note_on(table),
            "read: 2 rows, as a table; coordinates: x, y; label: kind; "
            "columns left out: n, code; lines left out: 1, 4",
        )
        self.assertEqual(table.cells_in(table.label), ["a", "b\nc"])
        self.assertIn("coordinates: x, y value; label: class", kmeans.note_on(read(ARFF)))
        self.assertIn("label: k;", kmeans.note_on(read("k,x,z\na,5,NA\nb,7,NA\n")))
        self.assertIn("label: Class", kmeans.note_on(read("x,Class,name\n1.5,1,a\n2,2,b\n")))
        for text in ("a 1\nb 2\n", "% 1 dimensions\n% 1 points\n5\n"):
            self.assertEqual(kmeans.note_on(read(text)), "")

    def test_options(self):
        text = "id,x,y,z,kind\n9,1,2,NA,0\n4,3,4,7,1\n"
        for columns in ("x,y", "2-3", "2,3", "x,3", "2-3,5"):
            self.assert_points(text, [(1, 2), (3, 4)], f"--columns {columns} --label kind")
        self.assert_points(text, [(2, 1), (4, 3)], "--columns Y,x")
        self.assert_points("a,A\n5,6\n", [(6,)], "--columns A")
        self.assert_refused("ab,AB\n5,6\n", "'Ab'", options="--columns Ab")
        self.assert_points(text, [(9,), (4,)], "--columns id")
        self.assert_points(text, [(1, 2, 0), (3, 4, 1)], "--label z")
        self.assert_points("Letter,1,2\nT,5,6\n", [(1, 2), (5, 6)])
        self.assert_points("Letter,1,2\nT,5,6\n", [(5, 6)], "--header")
        self.assert_points("x,y\n5,6\n", [(5, 6)], "--header")
        self.assert_points("My sales\nc,7,20\nT,5,6\n", [(6,)], "--header --columns 20")
        self.assert_refused(text, "'w'", "id, x, y", options="--columns w")
        self.assert_refused(text, "'2-6'", options="--columns 2-6")
        self.assert_refused(text, "no numbers", options="--columns x --label x")
        self.assert_refused("x,x\n5,6\n", "'x'", options="--columns x")

    def test_missing_values(self):
        spellings = ["", "NA", "N/A", "nan", "?", "-", "null", "#N/A", "$null$", '""', "..."]
        for missing in [*spellings, "\u2026", "no data"]:
            german = f"x;y\n1.200,5;7\n{missing};8\n"
            self.assert_points(german, [(1200.5, 7)], "--skip-missing")
            text = f"x,y\n{missing},7\n1,2\n3,{missing}\n5,6\n"
            self.assert_refused(text, "line 2", "2 of 4 rows", "--skip-missing")
            self.assert_points(text, [(1, 2), (5, 6)], "--skip-missing")
        self.assert_points("a NaN\nb 1\n", [(1,)], "--skip-missing")
        self.assert_points("x,y\nNA,NA\n5,6\n", [(5, 6)], "--skip-missing")
        self.assert_points(ARFF.replace("20", "?"), CLEAN[1:], "--skip-missing")
        self.assert_refused("x,y\n1,2\n3x,3\n5,6\n", "line 3", "3x", options="--skip-missing")

    def test_no_line_is_lost(self):
        for fault, (text, *words) in DAMAGED.items():
            with self.subTest(fault):
                self.assert_refused(text, *words)

    def test_advice_works_and_keeps_every_row(self):
        followed = 0
        for text, rows in [
            *(
                (text, len(text.split("\n")) - 1)
                for text in ("664 550\n665 557\n", "a 0,9\nb 0,25\n")
            ),
            ("S 1\t4\nS 2\t5\n", 2),
            ("x,y\n1.5,oops\n3,4\n5,6\n", 3),
            ("a 1 O.9\nb 2 0.1\nc 3 0.2\n", 3),
            ("x,y\n1.5,NA\n3,4\n", 2),
            ("x;y\n7;1.200\n5;950\n", 2),
        ]:
            with self.assertRaises(kmeans.InputError) as caught:
                read(text)
            for advice in re.findall(
                r"--(?:label|exclude) [\w,]+\b|--[a-z-]+", str(caught.exception)
            ):
                self.assertEqual(read(text, *advice.split()).size, rows, (text, advice))
                followed += 1
        self.assertEqual(followed, 8)


class NotTables(Reading):
    def test_empty_binary_and_utf16(self):
        for data in (b"", b" \n\n", b"\xef\xbb\xbf"):
            self.assert_refused(data, "empty")
        for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
            self.assert_refused("a 1\nb 2\n".encode(encoding), "UTF-16")
        self.assert_refused(b"PK\x03\x04\x14\0\0\0", "binary")
        self.assert_refused("x,y\n", "line 1")

    def test_the_limit_on_values(self):
        with mock.patch.object(kmeans, "MAX_VALUES", 6):
            for head, row in [("", "a 7 8\n\n"), ("x,y\n", "7.0,8.0\n"), ("x|y\n", "7.0|8.0\n")]:
                self.assert_points(head + row * 3, [(7, 8)] * 3)
                self.assert_refused(head + row * 4, "over 6 values")
            for cell in ("$3", "(3)", "\u20ac3", "\u22123", '"-$3"', "$ 3", "%3", ".3", "3 kg"):
                with self.subTest(cell):
                    self.assertEqual(read("x,y\n" + f"7,{cell}\n" * 3).n, 3)
                    self.assert_refused("x,y\n" + f"7,{cell}\n" * 4, "over 6 values")

    def test_damaged_files_give_a_result_or_one_line(self):
        self.assertEqual(set(map(fuzz.gives_result, range(1000))), {True, False})
