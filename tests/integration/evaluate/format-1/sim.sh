echo "z = 2"
cat deck.txt >out.txt
