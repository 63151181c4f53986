// Reads lines of a time in milliseconds, a tab and an expression. Prints each one's next run.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
)

func main() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		start, text, _ := strings.Cut(lines.Text(), "\t")
		after, _ := strconv.ParseInt(start, 10, 64)
		schedule, err := cron.ParseStandard("TZ=UTC " + text)
		if err != nil {
			fmt.Println("refused")
		} else if next := schedule.Next(time.UnixMilli(after)); next.IsZero() {
			fmt.Println("null")
		} else {
			fmt.Println(next.UnixMilli())
		}
	}
}
